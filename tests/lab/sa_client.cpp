#include "tests/lab/sa_client.hpp"

namespace weft {

SaResponse response_in(const Message& answer) {
    if (answer.timed_out) return {};
    const Mad header = Mad::from(answer.mad);
    SaResponse response{true, header.status(), {}};
    const std::size_t stride = header[IB_SA_ATTROFFS_F] * 8;
    const std::size_t end = header[IB_SA_RMPP_FLAGS_F] & kRmppActive ? answer.mad.size() : kSaHeaderSize + stride;
    for (std::size_t at = kSaHeaderSize; header.status() == status::kOk && stride && at + stride <= end; at += stride)
        response.records.emplace_back(answer.mad.begin() + at, answer.mad.begin() + at + stride);
    return response;
}

SaResponse ask_sa(Lab& lab, sim::Client& client, const Address& to, const SaRequest& request) {
    std::optional<Message> answer;
    if (client.send(to, request.mad.bytes, {100ms, 0}, [&](const Message& message) { answer = message; })) return {};
    if (!lab.clock.run_until([&] { return answer.has_value(); }, 60s)) return {};
    return response_in(*answer);
}

SaResponse ask_sa(Lab& lab, std::string_view host, const SaRequest& request) {
    sim::Client client(lab.network, lab.end_port(host));
    return ask_sa(lab, client, client.administrator(), request);
}

Gid gid_of(const Lab& lab, std::string_view host) { return {kLinkLocalPrefix, lab.as_built[lab.end_port(host)].guid}; }

SaRequest join_request(const Gid& port, const Gid& group, unsigned state) {
    return SaRequest(SaAttribute::member_record, Method::set)
        .with(member_record::kMgid, group)
        .with(member_record::kPortGid, port)
        .with(member_record::kPKey, group.is_ip() ? group.pkey() : kDefaultPKey)
        .with(member_record::kJoinState, state);
}

SaRequest create_request(const Gid& port, const Gid& group, unsigned state) {
    SaRequest request = join_request(port, group, state);
    for (const Component& zero :
         {member_record::kTrafficClass, member_record::kSl, member_record::kFlowLabel, member_record::kHopLimit})
        request.with(zero, 0);
    return request.with(member_record::kQKey, 0x0b1b).with(member_record::kMtu, 4).with(member_record::kRate, 3);
}

SaRequest leave_request(const Gid& port, const Gid& group, unsigned state) {
    SaRequest request = join_request(port, group, state);
    request.mad.set_method(Method::remove);
    return request;
}

SaRequest path_between(const Lab& lab, std::string_view from, std::string_view to, Method method) {
    return SaRequest(SaAttribute::path_record, method)
        .with(path_record::kSourceLid, lab.lid(from))
        .with(path_record::kDestinationLid, lab.lid(to));
}

}  // namespace weft
