"""The pages, the spreadsheets and the messages of `gate audit`."""
