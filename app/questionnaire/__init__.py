"""The workbook that goes to an absent expert, and the answers that come back in it."""
