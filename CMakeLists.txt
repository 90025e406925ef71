cmake_minimum_required(VERSION 3.16)
project(steel_inventory)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB_RECURSE interfaces CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/interfaces
  interfaces/*.msg interfaces/*.srv interfaces/*.action)
list(TRANSFORM interfaces PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/interfaces:")
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES sensor_msgs std_msgs)

# ament_python_install_package clashes with the generated package of the same name, so install beside it.
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE)
install(DIRECTORY config launch rviz DESTINATION share/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE)

foreach(node bar_counter camera classifier console gateway light manual_rig replay simulator sweep)
  configure_file(scripts/node.in executables/${node} @ONLY)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/executables/${node} DESTINATION lib/${PROJECT_NAME})
endforeach()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
