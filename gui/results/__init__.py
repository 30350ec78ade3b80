"""Shows a finding, and keeps it in step with the inputs."""
