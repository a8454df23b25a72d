"""The demo's fictional firms, regulator and history, all made through the real code."""
