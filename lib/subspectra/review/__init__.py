"""What follows clustering: the analyst's edits, spatial filters, and unusual samples."""
