#include "access/port_line.hpp"

#include "access/vendor_target.hpp"
#include "base/task_group.hpp"

namespace weft {
namespace {

constexpr std::size_t kMostPortsInProcess = 256;
constexpr unsigned kTimeoutsPerPromptTalk = 5;
constexpr Duration kWaitingStep = 10ms;

Task work_through(std::size_t& next, std::size_t count, const std::function<Task(std::size_t)>& work) {
    while (next < count) {
        const std::size_t number = next++;
        co_await work(number);
    }
}

}  // namespace

PortLine::Limits PortLine::prompt(const Settings& settings) {
    const Duration timeout = std::chrono::milliseconds(settings.transaction_timeout);
    return {timeout, timeout * kTimeoutsPerPromptTalk};
}

TaskFor<Reply> PortLine::ask(SmpAttribute attribute, std::uint32_t modifier, std::optional<Attribute> data) {
    const Fabric& fabric = context_.fabric;
    const PortRef port = fabric.port_at(place_);
    is_dead_ |= !port || !fabric[port].peer || waited_ >= limits_.total;
    if (is_dead_) co_return Reply{};

    std::optional<Reply> reply;
    Wakeup wakeup(context_.scheduler);
    Timer limit(context_.scheduler);
    Batch batch(context_.smps);
    const OnReply note = [&](const Reply& answer) {
        reply = answer;
        wakeup.wake();
    };
    if (data)
        batch.set(vendor_target_of(fabric, port), attribute, modifier, *data, note);
    else
        batch.get(vendor_target_of(fabric, port), attribute, modifier, note);
    // Counted in steps, so that a stall of our own is not held against the host.
    const Duration before = waited_;
    while (!reply && (limits_.patience == Duration{} || waited_ - before < limits_.patience)) {
        const Time asleep = context_.scheduler.now();
        limit.start(kWaitingStep, [&wakeup] { wakeup.wake(); });
        co_await wakeup.sleep();
        waited_ += std::min(context_.scheduler.now() - asleep, kWaitingStep);
    }
    is_dead_ = !reply || !reply->answered || (reply->status & status::kBusy) != 0;
    co_return is_dead_ ? Reply{} : *reply;
}

std::size_t ports_in_process(const Settings& settings) {
    std::size_t most = kMostPortsInProcess;
    if (settings.virt_max_ports_in_process != 0) most = std::min<std::size_t>(most, settings.virt_max_ports_in_process);
    if (settings.max_wire_smps != 0) most = std::min(most, std::size_t{2} * settings.max_wire_smps);
    return most;
}

Task for_each_port(const SweepContext& context, std::size_t count, std::function<Task(std::size_t)> work) {
    std::size_t next = 0;
    std::vector<Task> workers(std::min(count, ports_in_process(*context.settings)));
    for (Task& worker : workers) worker = work_through(next, count, work);
    co_await run_together(context.scheduler, std::move(workers));
}

}  // namespace weft
