#include "program/adaptive_trials.hpp"

#include "base/task_group.hpp"
#include "base/text.hpp"

namespace weft {
namespace {

using Record = Trials::Record;

std::pair<NodeType, unsigned> model_of(const Node& node) { return {node.type, node.info[IB_NODE_DEVID_F]}; }

bool has_stale_entry(const LaidOutLft& wanted, unsigned block, const Attribute& held, unsigned top) {
    const Attribute expected = wanted.block(block);
    if (wanted.groups) return !forwards_alike(expected, held, block, top);
    const unsigned size = wanted.lids_per_block();
    for (unsigned slot = block == 0 ? 1 : 0; slot < size && block * size + slot <= top; ++slot)
        if (held.bytes.at(slot) != kNoPort && held.bytes.at(slot) != expected.bytes.at(slot)) return true;
    return false;
}

Task try_model(const Writer& writer, const Trials& trials, std::vector<PortRef> ports) {
    const Fabric& fabric = writer.fabric();
    bool has_passed = false;
    bool has_harmed = false;
    std::vector<PortRef> failed;
    const auto look_up = [&](PortRef port) {
        const Record record = trials.record_of(port);
        has_passed |= record == Record::passed;
        has_harmed |= record == Record::harmed;
        if (record == Record::failed || record == Record::harmed) failed.push_back(port);
        return record;
    };
    for (const PortRef port : fabric.end_ports())
        if (model_of(fabric[port.node]) == model_of(fabric[ports.front().node])) look_up(port);

    auto next = ports.begin();
    for (; next != ports.end() && !has_passed && !has_harmed && failed.size() < trials.most_failures; ++next) {
        // The record would not outlast the loss of our own link.
        if (*next == fabric.local && !failed.empty()) break;
        co_await trials.change(*next);
        // The fabric has changed under us, and the next sweep goes on.
        if (look_up(*next) == Record::untried) co_return;
    }
    std::vector<Task> rest;
    for (; next != ports.end(); ++next) {
        if (has_passed)
            rest.push_back(trials.change(*next));
        else
            trials.leave_alone(*next, failed.front());
    }
    co_await run_together(writer.context().scheduler, std::move(rest));
}

}  // namespace

Task change_after_trials(const Writer& writer, const Trials& trials, std::vector<PortRef> ports) {
    const Fabric& fabric = writer.fabric();
    std::ranges::stable_sort(ports, {}, [&](PortRef port) {
        return std::pair{port == fabric.local, fabric.is_running(port)};
    });
    std::map<std::pair<NodeType, unsigned>, std::vector<PortRef>> by_model;
    for (const PortRef port : ports) by_model[model_of(fabric[port.node])].push_back(port);
    for (auto& [model, alike] : by_model) co_await try_model(writer, trials, std::move(alike));
}

TrialSmps::TrialSmps(const Writer& writer, PortRef port)
    : node_(writer.fabric()[port.node]),
      target_(target_of(writer.fabric(), port)),
      lanes_(writer.plan().settings->max_smps_per_device),
      batch_(writer.context().smps) {}

TaskFor<Reply> TrialSmps::get(SmpAttribute attribute, std::uint32_t modifier) {
    Reply answer;
    batch_.get(target_, attribute, modifier, [&](const Reply& reply) { answer = reply; });
    co_await batch_.done();
    co_return answer;
}

TaskFor<Reply> TrialSmps::set_and_get(SmpAttribute attribute, std::uint32_t modifier, Attribute data) {
    Reply answer;
    batch_.set(target_, attribute, modifier, data, [&](const Reply& reply) { answer = reply; });
    co_await batch_.done();
    if (answer.ok()) answer = co_await get(attribute, modifier);
    co_return answer;
}

TaskFor<Reply> TrialSmps::set_lft(LaidOutLft lft) {
    const unsigned count = lft.blocks_up_to(node_.switch_info[IB_SW_LINEAR_FDB_TOP_F]);
    Reply answer{.answered = true};
    unsigned next = 0;
    Action send_next;
    send_next = [&] {
        if (next == count || !answer.ok()) return;
        const unsigned number = next++;
        batch_.set(target_, lft.attribute(), number, lft.block(number), [&](const Reply& reply) {
            if (answer.ok()) answer = reply;
            send_next();
        });
    };
    for (unsigned lane = 0; lane < lanes_; ++lane) send_next();
    co_await batch_.done();
    co_return answer;
}

TaskFor<std::optional<unsigned>> TrialSmps::top_below_stale_entries(LaidOutLft wanted) {
    const unsigned top = node_.switch_info[IB_SW_LINEAR_FDB_TOP_F];
    for (unsigned block = 0; block < wanted.blocks_up_to(top); ++block) {
        const Reply held = co_await get(wanted.attribute(), block);
        if (!held.ok() || has_stale_entry(wanted, block, held.data, top))
            co_return block == 0 ? 0 : block* wanted.lids_per_block() - 1;
    }
    co_return std::nullopt;
}

std::string unexpected_answer(SmpAttribute attribute, const Attribute& expected, const Reply& reply) {
    constexpr std::size_t kMostBytes = 6;
    if (!reply.ok()) return fmt::format("gave {} for a Set of {}", reply.problem(), attribute_name(attribute));
    std::vector<std::string> differences;
    for (std::size_t at = 0; at < expected.bytes.size() && differences.size() < kMostBytes; ++at)
        if (expected.bytes.at(at) != reply.data.bytes.at(at))
            differences.push_back(
                fmt::format("byte {} is {:#04x}, not {:#04x}", at, reply.data.bytes.at(at), expected.bytes.at(at)));
    return fmt::format("did not keep a Set of {} ({})", attribute_name(attribute), join(differences, "; "));
}

}  // namespace weft
