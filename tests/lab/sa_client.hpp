#pragma once

#include "mad/registrations.hpp"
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
    SaRequest& with(const GidComponent& component, const Gid& gid) {
        return with(component.prefix, gid.prefix).with(component.guid, gid.guid);
    }
    SaRequest& with(const Selected& field, unsigned value, Selector selector = Selector::exactly) {
        return with(field.selector, static_cast<unsigned>(selector)).with(field.value, value);
    }
    /// Leaves the component mask alone.
    SaRequest& having(const BitField& field, std::uint64_t value) {
        field.write(std::span(mad.bytes).subspan(kSaHeaderSize), value);
        return *this;
    }
    SaRequest& trusted(std::uint64_t key = Settings{}.sa_key) {
        mad.set_wide(IB_SA_MKEY_F, key);
        return *this;
    }

    Mad mad;
};

struct SaResponse {
    bool answered = false;
    std::uint16_t status = 0;
    std::vector<Bytes> records;

    /// Of the first record.
    std::uint64_t operator[](const BitField& field) const { return field.read(records.at(0)); }
};

/// The records of an answer or a timeout notice.
SaResponse response_in(const Message& answer);
/// Sends the request from a host and runs the lab until the answer or the timeout.
SaResponse ask_sa(Lab& lab, sim::Client& client, const Address& to, const SaRequest& request);
SaResponse ask_sa(Lab& lab, std::string_view host, const SaRequest& request);
Gid gid_of(const Lab& lab, std::string_view host);
/// As IPoIB joins a broadcast group: it cannot create one.
SaRequest join_request(const Gid& port, const Gid& group, unsigned state = join_state::kFull);
/// As IPoIB joins any other group, with the values of a default broadcast group.
SaRequest create_request(const Gid& port, const Gid& group, unsigned state = join_state::kFull);
SaRequest leave_request(const Gid& port, const Gid& group, unsigned state = join_state::kFull);
SaRequest path_between(const Lab& lab, std::string_view from, std::string_view to, Method method = Method::get);

}  // namespace weft
