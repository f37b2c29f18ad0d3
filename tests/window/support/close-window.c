// Asks the window with the given id to close, as a window manager's button does. The tests' display has no manager.
#include <X11/Xlib.h>
#include <stdlib.h>

int main(int count, char **arguments) {
  Display *display = XOpenDisplay(NULL);
  if (count != 2 || !display) return 1;
  XEvent request = {.xclient = {
    .type = ClientMessage,
    .window = strtoul(arguments[1], NULL, 10),
    .message_type = XInternAtom(display, "WM_PROTOCOLS", False),
    .format = 32,
    .data.l = {XInternAtom(display, "WM_DELETE_WINDOW", False), CurrentTime},
  }};
  XSendEvent(display, request.xclient.window, False, NoEventMask, &request);
  return XCloseDisplay(display);
}
