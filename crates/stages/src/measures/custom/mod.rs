//! Numbers that the model itself carries.

family!(extras);
