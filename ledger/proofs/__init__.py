"""The ledger's formats and cryptography: leaves, seals, the Merkle tree, signed notes. No Django."""
