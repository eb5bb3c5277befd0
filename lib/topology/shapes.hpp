// The cabling of each generator. docs/topologies.md lists their parameters, names and port order.
#pragma once

#include "topology/builder.hpp"
#include "topology/parameters.hpp"

namespace weft::shapes {

void pair(FabricBuilder& builder, Parameters& parameters);
void fat_tree(FabricBuilder& builder, Parameters& parameters);
void fat_tree3(FabricBuilder& builder, Parameters& parameters);
void islands(FabricBuilder& builder, Parameters& parameters);
void mesh(FabricBuilder& builder, Parameters& parameters);
void torus(FabricBuilder& builder, Parameters& parameters);
void hypercube(FabricBuilder& builder, Parameters& parameters);
void dragonfly(FabricBuilder& builder, Parameters& parameters);
void dragonfly_plus(FabricBuilder& builder, Parameters& parameters);
void random(FabricBuilder& builder, Parameters& parameters);

}  // namespace weft::shapes
