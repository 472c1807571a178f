"""The user's hold on the data: erasure, backup, verification and export."""
