#pragma once

#include "mad/sa.hpp"
#include "sim/client.hpp"
#include "tests/lab/lab.hpp"

namespace weft {

struct SaRequest {
    explicit SaRequest(SaAttribute attribute, Method method = Method::get)
        : mad(Mad::request(MadClass::administration, method, static_cast<std::uint16_t>(attribute))) {}

    SaRequest& with(const Component& component, std::uint64_t value) {
        component.write(std::span(mad.bytes).subspan(kSaHeaderSize), value);
        mad.set_wide(IB_SA_COMPMASK_F, mad.wide(IB_SA_COMPMASK_F) | component.mask());
        return *this;
    }

    Mad mad;
};

struct SaResponse {
    bool answered = false;
    std::uint16_t status = 0;
    std::vector<Bytes> records;

    /// Of the first record.
    std::uint64_t operator[](const Component& component) const { return component.read(records.at(0)); }
};

/// Sends the request from a host and runs the lab until the answer or the timeout.
SaResponse ask_sa(Lab& lab, sim::Client& client, const Address& to, const SaRequest& request);
SaResponse ask_sa(Lab& lab, std::string_view host, const SaRequest& request);
SaRequest path_between(const Lab& lab, std::string_view from, std::string_view to, Method method = Method::get);

}  // namespace weft
