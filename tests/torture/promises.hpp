#pragma once

#include <deque>

#include "tests/lab/lab.hpp"

namespace weft::torture {

/// One order to one manager, as its operator sees it.
struct GivenOrder {
    const ManagerHost* manager;
    /// On one count for all orders.
    unsigned submitted;
    std::optional<unsigned> acknowledged;
    /// Who has it on disk, by the answer.
    std::set<const ManagerHost*> holders;
};

/// What the managers have been ordered to keep true or false.
template <typename Subject>
class Promises {
public:
    /// Whether an acknowledged order must have come through to the master.
    using IsDue = std::function<bool(const GivenOrder&)>;

    /// An order that `prevails` also stands against earlier ones that its manager did not know.
    void add(const Subject& subject, const GivenOrder& order, bool value, bool prevails) {
        promises_[subject].push_back({&order, value, prevails});
    }

    /// Nothing if that depends on an order that need not have come through.
    std::optional<bool> value(const Subject& subject, bool configured, const IsDue& is_due) const {
        if (!promises_.contains(subject)) return configured;
        const std::vector<Promise>& all = promises_.at(subject);
        const auto is_certain = [&](const Promise& promise) {
            return promise.order->acknowledged && is_due(*promise.order);
        };
        std::set<bool> values;
        if (std::ranges::none_of(all, is_certain)) values.insert(configured);
        for (const Promise& earlier : all) {
            const auto ends_it = [&](const Promise& later) { return is_certain(later) && replaces(later, earlier); };
            if (std::ranges::none_of(all, ends_it)) values.insert(earlier.value);
        }
        if (values.size() > 1) return std::nullopt;
        return *values.begin();
    }

private:
    struct Promise {
        const GivenOrder* order;
        bool value;
        bool prevails;
    };

    static bool replaces(const Promise& later, const Promise& earlier) {
        const GivenOrder& first = *earlier.order;
        const GivenOrder& second = *later.order;
        if (!first.acknowledged || first.submitted >= second.submitted) return false;
        if (first.manager == second.manager) return true;
        return *first.acknowledged < second.submitted && (later.prevails || first.holders.contains(second.manager));
    }

    std::map<Subject, std::vector<Promise>> promises_;
};

}  // namespace weft::torture
