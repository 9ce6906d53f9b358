"""Files in; located, validated values out."""
