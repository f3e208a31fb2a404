"""Where the title models' weights are."""

from chaptr.models.hub import HubModel

WRITER = HubModel("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2")
SALIENCE_FILE = "titles-salience.safetensors"
ADAPTER_FILE = "titles-adapter.safetensors"
