"""What a finished run writes into its folder."""
