"""The models behind `ask`, named here so that fetching them imports no torch."""

from chaptr.models.hub import HubModel

RANKER = HubModel("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a")
MULTILINGUAL_RANKER = HubModel(
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", "1427fd652930e4ba29e8149678df786c240d8825"
)
READER = HubModel("deepset/tinyroberta-squad2", "12b287c9df677e28b07f0a023850dba68c997dbf")


def answer_models(language: str | None) -> list[HubModel]:
    """For recordings in a language, or in any."""
    english, others = [RANKER, READER], [MULTILINGUAL_RANKER]
    return english + others if language is None else english if language == "en" else others
