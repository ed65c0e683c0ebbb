/** The files and the progress lines of the commands that act on a live cluster. */
@NullMarked
package stowage.cli.live;

import org.jspecify.annotations.NullMarked;
