"""Everything that writes: these join collection, analysis and the database."""
