"""The modules that PyDejaVu programs import."""
