"""The MQTT adapter: scans from the user's broker; fixes and Home Assistant's rooms to it."""
