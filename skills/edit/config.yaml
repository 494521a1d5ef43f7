# Go on although the edit can't keep something.
force: false
