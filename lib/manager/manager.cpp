#include "manager/manager.hpp"

#include "manager/loop.hpp"

namespace weft {

Manager::Manager(Environment environment, Settings settings)
    : loop_(std::make_unique<Loop>(std::move(environment), std::move(settings))) {}

Manager::~Manager() = default;

void Manager::reload(Settings settings) { loop_->reload(std::move(settings)); }

void Manager::sweep() { loop_->sweep_everything(); }

void Manager::reroute() { loop_->reroute(); }

void Manager::obey(const Order& order) { loop_->obey(order); }

void Manager::finish() { loop_->finish(); }

Status Manager::status() const { return loop_->status(); }

Records Manager::records() const { return loop_->records(); }

bool Manager::idle() const { return loop_->idle(); }

}  // namespace weft
