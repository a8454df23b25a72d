"""When text is kept and when it is destroyed. A hold outranks a retention duty, which outranks erasure."""
