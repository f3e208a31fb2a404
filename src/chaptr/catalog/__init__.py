"""Back catalogues: the episodes in files, folders, feeds and playlists."""

from chaptr.catalog.creators import own_chapters
from chaptr.catalog.item import Item
from chaptr.catalog.listing import list_items
from chaptr.catalog.opening import Opened, is_unchanged, open_item

__all__ = ["Item", "Opened", "is_unchanged", "list_items", "open_item", "own_chapters"]
