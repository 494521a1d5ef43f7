"""What a skill is given and how it is called, in whichever process it runs."""
