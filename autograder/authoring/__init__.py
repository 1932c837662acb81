"""From solutions/ to the students' release and the site."""
