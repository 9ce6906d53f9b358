"""The old home of `import_catalog` and `classify`, until its last importer has moved."""

from .classify import classify as classify
from .importing import import_catalog as import_catalog
