// Package remote is the transport of the browser view. A [Server] serves the
// page, and carries its messages in and the viewer's topics out over a WebSocket.
// A [Feed] adds the pictures. Neither ever waits for a client.
//
// docs/remote.md has the limits.
//
// # Wire format
//
// The WebSocket at /socket?token=... is private to the page, and may change in any release.
//
//   - Text to the viewer is a JSON object with "type" and a rising "seq". The type "do"
//     carries one of the commands in viewer/internal/control, and "visibility" says
//     whether the page is "hidden".
//   - Text to the page is {"topic", "seq", "value"}, where seq is that page's newest
//     message that the viewer had handled. The panel is sent at most 30 times a second.
//   - Binary to the page is six little-endian 32-bit words, then bytes of a file: kind
//     (0 an empty probe, 1 JPEG, 2 PNG), seq, the full width and height, the bytes' offset
//     in the file, and its length. A PNG goes in pieces, and a new picture cuts in.
//   - Binary to the viewer is empty. One answers each binary message as it arrives, which
//     measures the client's bandwidth and round trip.
package remote
