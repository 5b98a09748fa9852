"""From files, frames and ready-made counts to a corpus."""
