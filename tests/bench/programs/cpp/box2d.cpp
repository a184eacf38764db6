// Tumbles boxes, discs and jointed chains in a turning drum. Shapes, contacts and joints are virtual classes.
#include "../driver.h"
#include <box2d/box2d.h>
#include <initializer_list>

static b2Body *add_body(b2World &world, b2BodyType type, b2Vec2 position) {
    b2BodyDef definition;
    definition.type = type;
    definition.position = position;
    return world.CreateBody(&definition);
}

static void add_drum(b2World &world) {
    b2Body *drum = add_body(world, b2_kinematicBody, b2Vec2_zero);
    drum->SetAngularVelocity(0.3f);
    for (float side : {-12.0f, 12.0f}) {
        b2PolygonShape wall;
        wall.SetAsBox(1, 13, b2Vec2(side, 0), 0);
        drum->CreateFixture(&wall, 1);
        wall.SetAsBox(13, 1, b2Vec2(0, side), 0);
        drum->CreateFixture(&wall, 1);
    }
}

static void add_row(b2World &world, int row) {
    b2PolygonShape box;
    box.SetAsBox(0.4f, 0.3f);
    b2CircleShape disc;
    disc.m_radius = 0.35f;
    b2Body *previous = nullptr;
    for (int column = -8; column <= 8; column++) {
        b2Body *body = add_body(world, b2_dynamicBody, b2Vec2(column, row));
        body->CreateFixture(random_below(2) ? static_cast<b2Shape *>(&box) : &disc, 1);
        if (previous && row % 4 == 0) {
            b2RevoluteJointDef hinge;
            hinge.Initialize(previous, body, b2Vec2(column - 0.5f, row));
            world.CreateJoint(&hinge);
        } else if (previous && column % 4 == 0) {
            b2DistanceJointDef rod;
            rod.Initialize(previous, body, previous->GetPosition(), body->GetPosition());
            world.CreateJoint(&rod);
        }
        previous = body;
    }
}

int main(int argc, char **argv) {
    b2World world(b2Vec2(0, -10));
    add_drum(world);
    for (int row = -9; row < 6; row++) add_row(world, row);
    for (int round = rounds_from(argc, argv); round > 0; round--) world.Step(1 / 60.0f, 8, 3);
    for (b2Body *body = world.GetBodyList(); body; body = body->GetNext()) {
        mix_bytes(&body->GetTransform(), sizeof(b2Transform));
    }
    print_checksum();
}
