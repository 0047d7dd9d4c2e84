"""Tables, figures, pages and exports. Nothing here computes a result."""
