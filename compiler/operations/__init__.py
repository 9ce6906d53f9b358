"""One function a command. Each returns data, and prints nothing."""
