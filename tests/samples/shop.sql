-- Model-written. One of each thing that a real database has.
CREATE TYPE status AS ENUM ('open', 'shipped', 'cancelled');
CREATE TABLE customers (
    id uuid PRIMARY KEY, name text NOT NULL, city varchar(40), phone text, is_member boolean, photo bytea
);
INSERT INTO customers VALUES
    ('00000000-0000-4000-8000-000000000001', 'Ann Lee', 'Leeds', '0113 496 0101', true, '\x00ff'),
    ('00000000-0000-4000-8000-000000000002', 'Ann Lee', 'York', '01904 496 102', false, NULL),
    ('00000000-0000-4000-8000-000000000003', 'Omar Haddad', 'leeds ', '0113 496 0103', true, NULL),
    ('00000000-0000-4000-8000-000000000004', 'Zoë Brandt', 'Gießen', NULL, NULL, NULL);
CREATE TABLE "Products" (
    id serial PRIMARY KEY, "Name" text, price money, "Weight (kg)" numeric(6, 3), rating real,
    tags text[], specs jsonb
);
INSERT INTO "Products" VALUES
    (1, 'Copper Kettle', 42.50, 1.200, 4.1, '{kitchen,"gift idea"}', '{"colour": "red", "size": {"litres": 1.5}}'),
    (2, 'Oak Stool', 1085, 3.400, 3.7, '{furniture}', '{"colour": "brown"}'),
    (3, 'Wool Blanket', 60.10, 2.050, 'NaN', '{"gift idea"}', NULL);
CREATE TABLE orders (
    id bigint PRIMARY KEY, customer_id uuid REFERENCES customers, placed_at timestamptz, status status,
    total numeric(14, 2)
);
INSERT INTO orders VALUES
    (5001, '00000000-0000-4000-8000-000000000001', '2024-03-05 10:30+00', 'shipped', 85.00),
    (5002, '00000000-0000-4000-8000-000000000003', '2024-04-01 12:00+00', 'open', 1145.10),
    (5003, '00000000-0000-4000-8000-000000000003', '2023-11-20 12:15+00', 'shipped', 42.50);
CREATE TABLE order_lines (
    order_id bigint REFERENCES orders, product_id int REFERENCES "Products", quantity int,
    PRIMARY KEY (order_id, product_id)
);
INSERT INTO order_lines VALUES (5001, 1, 2), (5002, 2, 1), (5002, 3, 1), (5003, 1, 1);
CREATE TABLE returns (
    id int PRIMARY KEY, order_id bigint, product_id int, reason text,
    FOREIGN KEY (order_id, product_id) REFERENCES order_lines
);
INSERT INTO returns VALUES (71, 5001, 1, 'dented'), (72, 5002, 3, 'too small');
CREATE TABLE wishes (
    customer_id uuid REFERENCES customers, product_id int REFERENCES "Products",
    PRIMARY KEY (customer_id, product_id)
);
INSERT INTO wishes VALUES ('00000000-0000-4000-8000-000000000003', 1), ('00000000-0000-4000-8000-000000000004', 2);
CREATE VIEW product_sales AS
    SELECT "Name" AS product, sum(quantity) AS units_sold
    FROM "Products" JOIN order_lines ON product_id = id GROUP BY 1;
CREATE TABLE refunds (id int PRIMARY KEY, amount numeric);
CREATE SCHEMA depot;
GRANT USAGE ON SCHEMA depot TO reader;
CREATE TABLE depot.deliveries (driver text, day date, parcels int);
INSERT INTO depot.deliveries VALUES
    ('Priya', '2024-03-06', 12), ('Priya', '2024-03-06', 12), ('Tom', '2024-03-07', 30), ('Tom', 'infinity', 5);
CREATE TABLE depot.orders (code text PRIMARY KEY, supplier text, "100% cost" int);
INSERT INTO depot.orders VALUES ('PO-1', 'Hale Metals', 900), ('PO-2', 'Fell Wool', 350);
CREATE TABLE salaries (name text, salary int);
INSERT INTO salaries VALUES ('Priya', 31999);
REVOKE SELECT ON salaries FROM reader;
CREATE TABLE staff (id int PRIMARY KEY, name text, role text, pin text);
INSERT INTO staff VALUES (1, 'Ines Duarte', 'buyer', 'pin-7731'), (2, 'Karl Weiss', 'packer', 'pin-9042');
REVOKE SELECT ON staff FROM reader;
GRANT SELECT (id, name, role) ON staff TO reader;
