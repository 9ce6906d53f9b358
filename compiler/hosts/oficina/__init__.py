"""An office: Pi with the AMA adapter, started by the pi-oficinas launcher from a card."""
