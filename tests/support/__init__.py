"""What the tests share: data files, loopback servers, and ways to run the harness."""
