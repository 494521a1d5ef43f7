"""What a table's own figures prove, whatever its headers say."""
