"""Opening an earlier version of a document's file."""

import shutil

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.files.reading import cause_of
from spatialkey.base.files.versions import Version
from spatialkey.base.files.writing import scratch_in
from spatialkey.document.document import Document
from spatialkey.document.opening import open_project
from spatialkey.formats.kinds import kind_of


def open_version(document: Document, version: Version) -> Document:
    """It is unsaved. It is read beside the file, where the names in it hold."""
    path = document.path
    assert path
    try:
        with scratch_in(path.resolve().parent, path.suffix) as scratch:
            shutil.copyfile(version.file, scratch)
            project, kind = open_project(scratch), kind_of(scratch)
    except OSError as error:
        raise SpatialkeyError(f"{path}: its earlier version: {cause_of(error)}") from None
    if kind != "stage":  # Whose actor is named after the file.
        project = project.renamed(project.lead.name, document.project.lead.name)
    earlier = Document(project, path, document.title, kind, document.origin)
    earlier.mark_unsaved()
    return earlier
