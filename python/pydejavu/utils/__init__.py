"""The helpers that PyDejaVu programs import."""
