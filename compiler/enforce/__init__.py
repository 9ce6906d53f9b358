"""The verdict on one call, for the gateway, `explain` and the policy's tests."""
