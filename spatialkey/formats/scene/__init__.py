"""Reading scene files. They are data: nothing in one is ever run as code."""
