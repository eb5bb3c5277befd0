#include "tests/torture/order_breaker.hpp"

namespace weft::torture {

OrderBreaker::OrderBreaker(Site& site) : site_(site) {
    site.lab.network.filter([this](PortRef from, PortRef to, Mad& mad) {
        if (mad.is_smp() && mad.smp_attribute() == SmpAttribute::lft) see(from, to, mad);
        return true;
    });
}

void OrderBreaker::see(PortRef from, PortRef to, Mad& mad) {
    // A Set that is put off must look as if it had been carried out.
    if (mad.is_response() && put_off_.contains(mad.tid())) mad.set_smp_data(put_off_.at(mad.tid()));
    if (mad.method() != Method::set) return;
    const Block block{to.node, mad.modifier()};
    newest_[block] = mad.smp_data();
    if (!site_.lab.fabric()[to.node].has_active_link()) return;
    mad.set_method(Method::get);
    put_off_[mad.tid()] = mad.smp_data();
    site_.lab.clock.after(1us * site_.dice.below(50'000), [this, from, block] { apply(from, block); });
}

void OrderBreaker::apply(PortRef writer, Block block) {
    const auto [node, number] = block;
    std::vector<Lid> lids;
    for (const std::uint8_t port : newest_.at(block).bytes) {
        lids.push_back(number * kLidsPerBlock + lids.size());
        site_.lab.network.set_forward(node, lids.back(), port);
    }
    site_.referee.check_entries(writer, node, lids);
}

}  // namespace weft::torture
