// Stands in for a desktop's notification service and, given the argument `tray`, for its tray. Prints a line a call.
#include <gio/gio.h>
#include <stdio.h>

static const char *INTERFACES =
  "<node><interface name='org.freedesktop.Notifications'><method name='Notify'>"
  "<arg type='s'/><arg type='u'/><arg type='s'/><arg type='s'/><arg type='s'/><arg type='as'/><arg type='a{sv}'/>"
  "<arg type='i'/><arg type='u' direction='out'/></method></interface>"
  "<interface name='org.kde.StatusNotifierWatcher'>"
  "<method name='RegisterStatusNotifierItem'><arg type='s'/></method></interface></node>";

static const char *text_at(GVariant *arguments, int index) {
  return g_variant_get_string(g_variant_get_child_value(arguments, index), NULL);
}

static void on_call(GDBusConnection *bus, const char *sender, const char *path, const char *interface,
                    const char *method, GVariant *arguments, GDBusMethodInvocation *call, gpointer unused) {
  gboolean is_notice = g_str_equal(method, "Notify");
  if (is_notice) printf("notice\t%s\t%s\n", text_at(arguments, 3), text_at(arguments, 4));
  else printf("icon\t%s\t%s\n", sender, text_at(arguments, 0));
  g_dbus_method_invocation_return_value(call, is_notice ? g_variant_new("(u)", 1) : NULL);
}

static void offer(GDBusConnection *bus, const char *name, const char *path) {
  static const GDBusInterfaceVTable handlers = {on_call};
  GDBusInterfaceInfo *interface = g_dbus_node_info_lookup_interface(g_dbus_node_info_new_for_xml(INTERFACES, NULL), name);
  g_dbus_connection_register_object(bus, path, interface, &handlers, NULL, NULL, NULL);
  g_dbus_connection_call_sync(bus, "org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus",
                              "RequestName", g_variant_new("(su)", name, 0), NULL, 0, -1, NULL, NULL);
}

int main(int count, char **arguments) {
  setlinebuf(stdout);
  GDBusConnection *bus = g_bus_get_sync(G_BUS_TYPE_SESSION, NULL, NULL);
  if (!bus) return 1;
  offer(bus, "org.freedesktop.Notifications", "/org/freedesktop/Notifications");
  if (count == 2 && g_str_equal(arguments[1], "tray")) offer(bus, "org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher");
  puts("ready");
  g_main_loop_run(g_main_loop_new(NULL, FALSE));
}
