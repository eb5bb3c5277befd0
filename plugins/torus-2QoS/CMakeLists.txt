weft_plugin(torus-2QoS)
