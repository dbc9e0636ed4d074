"""One chip a file. A driver is handed its bus, and knows no pin numbers and no policy."""
