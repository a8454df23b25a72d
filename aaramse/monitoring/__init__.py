"""What an operator watches: the probes, Prometheus metrics, and a log line for each request."""
