"""Follow merged changes into release branches and tags, by ancestry and by cherry-pick."""
