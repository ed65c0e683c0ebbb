<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>stowage</groupId>
    <artifactId>stowage-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>stowage-examples</artifactId>
  <description>A program that embeds the engine, and a policy that plugs in.</description>

  <dependencies>
    <dependency>
      <groupId>stowage</groupId>
      <artifactId>stowage-core</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
