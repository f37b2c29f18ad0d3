use runnel_connectors::http::is_public;

fn assert_all(addresses: &str, public: bool) {
    for address in addresses.split_whitespace() {
        assert_eq!(is_public(address.parse().unwrap()), public, "{address}");
    }
}

#[test]
fn rule_net_1_private_and_reserved_ranges_are_not_public() {
    assert_all(
        "0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.255.255.255 169.254.0.1
         172.16.0.0 172.31.255.255 192.0.0.8 192.0.2.1 192.88.99.1 192.168.0.0 192.168.255.255 198.18.0.0 198.19.255.255
         198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
         :: ::1 fc00::1 fdff::1 fe80::1 fec0::1 ff02::1 100::1 2001::1 2001:2::1 2001:db8::1 3fff::1 5f00::1 64:ff9b:1::1",
        false,
    );
}

#[test]
fn rule_net_1_an_ipv6_address_is_as_private_as_the_ipv4_address_inside_it() {
    assert_all(
        "::ffff:127.0.0.1 ::ffff:10.0.0.1 ::127.0.0.1 64:ff9b::192.168.0.1 2002:7f00:1::1 2002:a9fe:1::1",
        false,
    );
    assert_all("::ffff:11.0.0.1 64:ff9b::11.0.0.1 2002:b00:1::1", true);
}

#[test]
fn rule_net_1_the_neighbours_of_reserved_ranges_are_public() {
    assert_all(
        "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255 169.255.0.0
         172.15.255.255 172.32.0.0 192.0.1.1 192.167.255.255 192.169.0.0 198.17.255.255 198.20.0.0 223.255.255.255
         2001:200::1 2001:db9::1 2a00::1",
        true,
    );
}
