/** Queue orders. Start with {@link stowage.policy.order.SimpleOrder}. They depend on the engine and the ledger. */
@NullMarked
package stowage.policy.order;

import org.jspecify.annotations.NullMarked;
