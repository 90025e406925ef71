"""A world for the simulated rigs. It stands in for hardware, and gives the nodes only what hardware would."""
