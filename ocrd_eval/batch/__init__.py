"""`run`: from the scans of any number of books to workspaces with text and reports."""
