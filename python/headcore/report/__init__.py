"""Reports: one HTML page, and figures, tables and coloured meshes for papers."""
